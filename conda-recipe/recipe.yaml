schema_version: 1

context:
  version: "0.4.0"

package:
  name: numba-bootstrap
  version: ${{ version }}

source:
  path: ..

# Not noarch, since conda-forge allows link scripts only in a package built for each platform.
build:
  number: 0
  skip: osx
  # rattler-build leaves link scripts out, unless the build puts them in their place.
  script:
    - if: unix
      then:
        - $PYTHON -m pip install . -vv --no-deps --no-build-isolation
        - install -m 755 "$RECIPE_DIR/post-link.sh" "$PREFIX/bin/.numba-bootstrap-post-link.sh"
        - install -m 755 "$RECIPE_DIR/pre-unlink.sh" "$PREFIX/bin/.numba-bootstrap-pre-unlink.sh"
      else:
        - '"%PYTHON%" -m pip install . -vv --no-deps --no-build-isolation || exit 1'
        - copy "%RECIPE_DIR%\post-link.bat" "%PREFIX%\Scripts\.numba-bootstrap-post-link.bat" || exit 1
        - copy "%RECIPE_DIR%\pre-unlink.bat" "%PREFIX%\Scripts\.numba-bootstrap-pre-unlink.bat" || exit 1
  python:
    entry_points:
      - numba-bootstrap = numba_bootstrap.__main__:main

requirements:
  host:
    - python
    - pip
    - setuptools >=61
  run:
    - python
    - numba >=0.53
    - llvmlite >=0.36
    - packaging >=20
    - platformdirs >=2

tests:
  - python:
      imports:
        - numba_bootstrap
      pip_check: true
  - script:
      - numba-bootstrap --version
  - package_contents:
      files:
        - if: unix
          then:
            - bin/.numba-bootstrap-post-link.sh
            - bin/.numba-bootstrap-pre-unlink.sh
          else:
            - Scripts/.numba-bootstrap-post-link.bat
            - Scripts/.numba-bootstrap-pre-unlink.bat

about:
  summary: One import that makes Numba's GPU targets work with what is installed
  license: BSD-2-Clause
  license_file: LICENSE
