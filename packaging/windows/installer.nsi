; Installs for one user, so it needs no administrator. installers.py defines the values.
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
AllowSkipFiles off
SetCompressor ${PACKING}
Name "Foldwise"
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\Foldwise"

!include MUI2.nsh
!include LogicLib.nsh
!define WINDOW "$INSTDIR\foldwise-window.exe"
!define NEW "$INSTDIR\~new"
!define OLD "$INSTDIR\~old"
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

; Windows cannot open a running program for writing, which tells whether Foldwise is open.
!macro WaitUntilClosed PROGRAM
  ${DoWhile} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $0 "${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    MessageBox MB_RETRYCANCEL "Close Foldwise, then choose Retry." /SD IDCANCEL IDRETRY +2
    Abort
  ${Loop}
!macroend

!macro WaitUntilAppClosed
  !insertmacro WaitUntilClosed "${WINDOW}"
  !insertmacro WaitUntilClosed "$INSTDIR\foldwise.exe"
!macroend

!macro MovePart FROM TO NAME
  ${If} ${FileExists} "${FROM}\${NAME}"
    Rename "${FROM}\${NAME}" "${TO}\${NAME}"
  ${EndIf}
!macroend

!macro MoveApp FROM TO
  !insertmacro MovePart "${FROM}" "${TO}" "_internal"
  !insertmacro MovePart "${FROM}" "${TO}" "foldwise.exe"
  !insertmacro MovePart "${FROM}" "${TO}" "foldwise-window.exe"
!macroend

; The new version takes the old one's place by renames, which are undone if one fails.
!macro SwapApp
  RMDir /r "${OLD}"
  CreateDirectory "${OLD}"
  ${Do}
    !insertmacro WaitUntilAppClosed
    ClearErrors
    !insertmacro MoveApp "$INSTDIR" "${OLD}"
    ${IfNot} ${Errors}
      !insertmacro MoveApp "${NEW}" "$INSTDIR"
      ${IfNot} ${Errors}
        ${Break}
      ${EndIf}
      !insertmacro MoveApp "$INSTDIR" "${NEW}"
    ${EndIf}
    !insertmacro MoveApp "${OLD}" "$INSTDIR"
    MessageBox MB_RETRYCANCEL "Another program is using Foldwise's files. Wait a moment, then choose Retry." /SD IDCANCEL IDRETRY +2
    Abort
  ${Loop}
  RMDir /r "${OLD}"
  RMDir /r "${NEW}"
!macroend

!macro RefreshFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Function .onInstFailed
  SetOutPath "$TEMP"
  RMDir /r "${NEW}"
  RMDir "${OLD}"
FunctionEnd

; The installed version stays whole until the new one has been unpacked beside it.
Section
  !insertmacro WaitUntilAppClosed
  RMDir /r "${NEW}"
  SetOutPath "${NEW}"
  File /r "${APP}\*"
  SetOutPath "$INSTDIR"
  !insertmacro SwapApp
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
  !insertmacro WaitUntilAppClosed
  Delete "${WINDOW}"
  Delete "$INSTDIR\foldwise.exe"
  RMDir /r "$INSTDIR\_internal"
  RMDir /r "${NEW}"
  RMDir /r "${OLD}"
  Delete "$INSTDIR\THIRD-PARTY-NOTICES.txt"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Foldwise.lnk"
  DeleteRegKey HKCU "Software\Classes\.foldwise"
  DeleteRegKey HKCU "${TYPE}"
  DeleteRegKey HKCU "${LISTED}"
  !insertmacro RefreshFileTypes
SectionEnd
