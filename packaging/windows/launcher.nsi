; Jigsight.exe. It shows a banner while Python loads, and a message if Python ends without one of its own.
!include common.nsh
Icon "${ICON}"
SilentInstall silent

!define FOREVER -1
!define KEEP_PROCESS_AND_SHOW_NO_ERROR 0x440

Function .onInit
  Banner::show "Starting Jigsight…"

  ; The arguments stay outside NSIS, whose strings would cut a long list of photos short.
  System::Call "kernel32::GetCommandLineW() p.r0"
  System::Call "shlwapi::PathGetArgsW(p r0) p.r0"
  System::Alloc 131072
  Pop $1
  StrCpy $2 '-I "$EXEDIR\source\packaging\windows\start.py" '
  System::Call "kernel32::lstrcpyW(p r1, w r2)"
  System::Call "kernel32::lstrcatW(p r1, p r0)"

  ; A SHELLEXECUTEINFOW, whose last field receives the process.
  StrCpy $2 "$EXEDIR\python\pythonw.exe"
  System::Call "*(&w${NSIS_MAX_STRLEN} r2) p.r2"
  System::Call "*(i 112, i ${KEEP_PROCESS_AND_SHOW_NO_ERROR}, p 0, p 0, p r2, p r1, p 0, p 1, p 0, p 0, p 0, p 0, p 0, p 0, p 0) p.r3"
  System::Call "shell32::ShellExecuteExW(p r3) i.r4"
  ${If} $4 = 0
    Banner::destroy
    MessageBox MB_ICONSTOP "Jigsight cannot start, because $EXEDIR\python\pythonw.exe is missing or blocked. \
      Install Jigsight again, and see whether your antivirus program has removed it."
    Quit
  ${EndIf}
  System::Call "*$3(i, i, p, p, p, p, p, p, p, p, p, p, p, p, p.r5)"

  System::Call "user32::WaitForInputIdle(p r5, i ${FOREVER})"
  Banner::destroy
  System::Call "kernel32::WaitForSingleObject(p r5, i ${FOREVER})"
  System::Call "kernel32::GetExitCodeProcess(p r5, *i.r6)"
  SetErrorLevel $6
  ${If} $6 <> 0
    IntFmt $6 "0x%X" $6
    MessageBox MB_ICONSTOP "Jigsight ended unexpectedly, with the code $6. Start it again: it offers any work that was \
      not saved. If it does not start, install it again, or run $EXEDIR\bin\jigsight.cmd in a terminal to see why."
  ${EndIf}
  Quit
FunctionEnd

Section
SectionEnd
