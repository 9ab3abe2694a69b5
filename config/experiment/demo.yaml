# Every method and kind of output on stand-in images, with no download.
experiments: [demo/table1, demo/faces, demo/beyond, demo/sweep]
