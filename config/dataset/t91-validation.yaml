# Every seventh image of T91: the set on which the settings of the cascade were chosen.
title: T91 validation split
source: t91
include: [t12.bmp, t19.bmp, t25.bmp, t31.bmp, t38.bmp, t45.bmp, t51.bmp, t58.bmp, t64.bmp, tt10.bmp, tt18.bmp, tt24.bmp, tt6.bmp]
terms: "Licence not verified. Do not redistribute."
