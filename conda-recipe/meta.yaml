{% set version = "0.3.0" %}

package:
  name: numba-bootstrap
  version: {{ version }}

source:
  path: ..

# Not noarch, since conda-forge allows link scripts only in a package built for each platform.
build:
  number: 0
  skip: true  # [osx]
  script: {{ PYTHON }} -m pip install . -vv --no-deps --no-build-isolation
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

test:
  imports:
    - numba_bootstrap
  commands:
    - pip check
    - numba-bootstrap --version
  requires:
    - pip

about:
  summary: One import that makes Numba's GPU targets work with what is installed
  license: BSD-2-Clause
  license_file: LICENSE
