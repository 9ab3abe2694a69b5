title: HR-049
source: dualdic
names: {HR-049: HR-049.tif}
terms: "Research images, some under copyright. Do not redistribute."
