# From this folder: micromamba create -f environment.yml, then run the commands without ./run.
name: patchsr
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.15
  - pip
  - pip:
      - --requirement requirements.txt
      - --editable .
