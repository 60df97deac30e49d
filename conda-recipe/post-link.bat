@echo off
rem Turns autoload on, and leaves a diagnosis for the installer to show. It never fails an install.
"%PREFIX%\python.exe" -I -B -m numba_bootstrap._cli.conda_link link >nul 2>&1
exit /b 0
