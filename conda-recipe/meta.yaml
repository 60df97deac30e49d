{% set found = load_file_regex(load_file="numba_bootstrap/_core/__init__.py", regex_pattern='VERSION = "(.+)"') %}

package:
  name: numba-bootstrap
  version: {{ found.group(1) if found else "0" }}

source:
  path: ..

build:
  noarch: python
  number: 0
  entry_points:
    - numba-bootstrap = numba_bootstrap.__main__:main

requirements:
  host:
    - python >=3.8
    - pip
    - setuptools >=61
  run:
    - python >=3.8
    - numba >=0.53
    - llvmlite >=0.36
    - packaging >=20
    - platformdirs >=2

test:
  imports:
    - numba_bootstrap
  commands:
    - numba-bootstrap --version

about:
  summary: One import that makes Numba's GPU targets work with what is installed
  license: BSD-2-Clause
  license_file: LICENSE
