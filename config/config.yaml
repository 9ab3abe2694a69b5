# Keys written here hold for every experiment that does not set them itself.
# docs/configuration.md lists the keys and their defaults.
defaults:
  - dataclass_defaults
  - method_files
  - _self_
  - degradation: gaussian
  - experiment@_global_: ???
