@echo off
rem The command line, on the Node that is inside Electron.
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0voxkin-workstation.exe" "%~dp0resources\app.asar\out\cli\voxkin.js" %*
