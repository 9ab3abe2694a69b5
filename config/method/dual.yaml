# A file named after a method changes its defaults in every experiment. For example:
# patch_size: 7
