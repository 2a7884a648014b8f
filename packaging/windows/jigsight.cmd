@"%~dp0..\python\python.exe" -I "%~dp0..\source\main.py" %*
