# T91 without t91-validation.
title: T91 training split
source: t91
exclude: [t12.bmp, t19.bmp, t25.bmp, t31.bmp, t38.bmp, t45.bmp, t51.bmp, t58.bmp, t64.bmp, tt10.bmp, tt18.bmp, tt24.bmp, tt6.bmp]
terms: "Licence not verified. Do not redistribute."
