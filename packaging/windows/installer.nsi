; Installs for one user, so it needs no administrator. installers.py defines the values.
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor ${PACKING}
Name "Foldwise"
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\Foldwise"

!include MUI2.nsh
!include LogicLib.nsh
!define WINDOW "$INSTDIR\foldwise-window.exe"
!define LISTED "Software\Microsoft\Windows\CurrentVersion\Uninstall\Foldwise"
!define TYPE "Software\Classes\Foldwise.Project"
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows cannot delete a running program, which tells whether Foldwise is open.
!macro RemoveApp
  ${Do}
    ClearErrors
    Delete "${WINDOW}"
    Delete "$INSTDIR\foldwise.exe"
    ${IfNot} ${Errors}
      ${Break}
    ${EndIf}
    MessageBox MB_RETRYCANCEL "Close Foldwise, then choose Retry." /SD IDCANCEL IDRETRY +2
    Abort
  ${Loop}
  RMDir /r "$INSTDIR\_internal"
!macroend

!macro RefreshFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro RemoveApp
  SetOutPath "$INSTDIR"
  File /r "${APP}\*"
  File "${NOTICES}"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Foldwise.lnk" "${WINDOW}"
  WriteRegStr HKCU "Software\Classes\.foldwise" "" "Foldwise.Project"
  WriteRegStr HKCU "${TYPE}" "" "Foldwise project"
  WriteRegStr HKCU "${TYPE}\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "${TYPE}\shell\open\command" "" '"${WINDOW}" "%1"'
  WriteRegStr HKCU "${LISTED}" "DisplayName" "Foldwise"
  WriteRegStr HKCU "${LISTED}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${LISTED}" "DisplayIcon" "${WINDOW}"
  WriteRegStr HKCU "${LISTED}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${LISTED}" "NoModify" 1
  WriteRegDWORD HKCU "${LISTED}" "NoRepair" 1
  !insertmacro RefreshFileTypes
SectionEnd

Section Uninstall
  !insertmacro RemoveApp
  Delete "$INSTDIR\THIRD-PARTY-NOTICES.txt"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Foldwise.lnk"
  DeleteRegKey HKCU "Software\Classes\.foldwise"
  DeleteRegKey HKCU "${TYPE}"
  DeleteRegKey HKCU "${LISTED}"
  !insertmacro RefreshFileTypes
SectionEnd
