; What the launcher and the installer share. scripts/bundling/windows.py defines VERSION, FOLDER, ICON and FILE.
Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
Name Jigsight
OutFile "${FILE}"

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName Jigsight
VIAddVersionKey FileDescription Jigsight
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "GNU Affero General Public License 3.0"

!include LogicLib.nsh
