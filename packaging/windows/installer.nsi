; The installer. All that it writes is the user's own, so it needs no administrator.
!include common.nsh
!include MUI2.nsh
!include Win\COM.nsh
!include Win\Propkey.nsh
!include WinVer.nsh

SetCompressor lzma
AllowSkipFiles off
BrandingText "Jigsight ${VERSION}"

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Jigsight"
!define CLASSES "Software\Classes"
!define SHORTCUT "$SMPROGRAMS\Jigsight.lnk"
!define ASSOCIATIONS_CHANGED "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
InstallDir "$LOCALAPPDATA\Programs\Jigsight"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEPAGE_TEXT "Jigsight solves a jigsaw puzzle from photos of its pieces.$\n$\nIt will be installed \
  for you alone, and needs no administrator and no internet.$\n$\nIt is free software under the GNU Affero General \
  Public License 3.0, with no warranty. Help > About Jigsight leads to its source, and to the licences of its parts."
!define MUI_FINISHPAGE_RUN "$INSTDIR\Jigsight.exe"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Jigsight will be removed. Your projects and photos are left as they are."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse reason
  MessageBox MB_ICONSTOP "${reason}" /SD IDOK
  SetErrorLevel 2
  Quit
!macroend

; Windows lets nobody write to a library that is in use.
!macro RefuseIfRunning
  ${If} ${FileExists} "$INSTDIR\python\python311.dll"
    ClearErrors
    FileOpen $0 "$INSTDIR\python\python311.dll" a
    ${If} ${Errors}
      !insertmacro Refuse "Jigsight is running. Close it, and try again."
    ${EndIf}
    FileClose $0
  ${EndIf}
!macroend

; By name, so that a project saved in the folder stays.
!macro RemoveProgram
  RMDir /r "$INSTDIR\bin"
  RMDir /r "$INSTDIR\dinov2"
  RMDir /r "$INSTDIR\licences"
  RMDir /r "$INSTDIR\python"
  RMDir /r "$INSTDIR\source"
  Delete "$INSTDIR\Jigsight.exe"
!macroend

; With /D, the folder may be one of the user's, whose own "source" an upgrade would delete.
!macro RefuseIfTaken name
  ${If} ${FileExists} "$INSTDIR\${name}"
    !insertmacro Refuse "$INSTDIR\${name} is in the way. Move it, or install Jigsight in another folder."
  ${EndIf}
!macroend

Function .onInit
  ${IfNot} ${AtLeastBuild} 17763
    !insertmacro Refuse "Jigsight needs Windows 10, version 1809, or later. Update Windows, and try again."
  ${EndIf}
  ReadRegStr $0 HKCU "${UNINSTALL_KEY}" InstallLocation
  ${If} $0 != $INSTDIR
    !insertmacro RefuseIfTaken bin
    !insertmacro RefuseIfTaken dinov2
    !insertmacro RefuseIfTaken licences
    !insertmacro RefuseIfTaken python
    !insertmacro RefuseIfTaken source
  ${EndIf}
FunctionEnd

; With the same name as start.py gives the window, the taskbar shows and pins the two as one.
Function MakeShortcut
  !insertmacro ComHlpr_CreateInProcInstance ${CLSID_ShellLink} ${IID_IShellLink} r0 ""
  ${IShellLink::SetPath} $0 '("$INSTDIR\Jigsight.exe")'
  ${IShellLink::SetDescription} $0 '("Solve a jigsaw puzzle from photos of its pieces")'
  ${IUnknown::QueryInterface} $0 '("${IID_IPropertyStore}", .r1)'
  System::Call '*${SYSSTRUCT_PROPERTYKEY}(${PKEY_AppUserModel_ID}) p.r2'
  System::Call '*(&w32 "Jigsight.Jigsight") p.r3'
  System::Call '*${SYSSTRUCT_PROPVARIANT}(${VT_LPWSTR},, &i8 r3) p.r4'
  ${IPropertyStore::SetValue} $1 '($2, $4)'
  ${IPropertyStore::Commit} $1 ""
  ${IUnknown::QueryInterface} $0 '("${IID_IPersistFile}", .r1)'
  ${IPersistFile::Save} $1 '("${SHORTCUT}", 1)'
FunctionEnd

Section
  !insertmacro RefuseIfRunning
  !insertmacro RemoveProgram ; of an earlier release
  SetOutPath $INSTDIR

  ; First, so that an install which is cut short can be removed, or run again.
  WriteUninstaller "$INSTDIR\Uninstall.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName Jigsight
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\Jigsight.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation $INSTDIR
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\Uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\Uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
  SectionGetSize 0 $0
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" EstimatedSize $0

  SetDetailsPrint textonly ; a list of 20,000 files would slow it
  File /r "${FOLDER}/*"

  WriteRegStr HKCU "${CLASSES}\.jigsight" "" Jigsight.Project
  WriteRegStr HKCU "${CLASSES}\Jigsight.Project" "" "Jigsight project"
  WriteRegStr HKCU "${CLASSES}\Jigsight.Project\DefaultIcon" "" "$INSTDIR\Jigsight.exe,0"
  WriteRegStr HKCU "${CLASSES}\Jigsight.Project\shell\open\command" "" '"$INSTDIR\Jigsight.exe" "%1"'
  System::Call "${ASSOCIATIONS_CHANGED}"
  CreateDirectory $SMPROGRAMS
  Call MakeShortcut
SectionEnd

Section Uninstall
  !insertmacro RefuseIfRunning
  SetDetailsPrint textonly
  !insertmacro RemoveProgram
  Delete "$INSTDIR\Uninstall.exe"
  RMDir $INSTDIR
  Delete "${SHORTCUT}"
  DeleteRegKey HKCU "${CLASSES}\.jigsight"
  DeleteRegKey HKCU "${CLASSES}\Jigsight.Project"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  System::Call "${ASSOCIATIONS_CHANGED}"
SectionEnd
