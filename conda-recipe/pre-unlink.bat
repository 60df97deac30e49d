@echo off
rem Takes back what post-link.bat did. The file goes even if Python has been removed first.
"%PREFIX%\python.exe" -I -B -m numba_bootstrap._cli.conda_link unlink >nul 2>&1
del /q "%PREFIX%\Lib\site-packages\numba_bootstrap_autoload.*" >nul 2>&1
exit /b 0
