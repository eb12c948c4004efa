@echo off
rem The host's hook on Windows, where there may be no sh. It does what gate.sh does.
setlocal
rem cmd looks for programs in the current folder first, whose content the pull request chooses.
cd /d "%~dp0"
set "hook=%~dp0..\skills\ai-reviewer-loop\scripts\hook.py"

rem Each may be missing, too old, or a stub that only points to the Store. Those leave stdin unread.
call python -S "%hook%" 2>nul
if %errorlevel% equ 0 exit /b 0
call py -3 -S "%hook%" 2>nul
if %errorlevel% equ 0 exit /b 0
call python3 -S "%hook%" 2>nul
if %errorlevel% equ 0 exit /b 0

rem Nothing was checked. A run lasts a day at most, so none is open if the ledger is older than that.
if not defined XDG_STATE_HOME set "XDG_STATE_HOME=%USERPROFILE%\.local\state"
if not exist "%XDG_STATE_HOME%\sweeploop\ledger.sqlite3" exit /b 0
findstr /i /c:"git push" /c:"gt submit" /c:"gh pr comment" >nul
if %errorlevel% equ 1 exit /b 0
forfiles /p "%XDG_STATE_HOME%\sweeploop" /m ledger.sqlite3 /d -2 >nul 2>nul
if %errorlevel% equ 0 exit /b 0
type "%~dp0no-python.json"
exit /b 0
