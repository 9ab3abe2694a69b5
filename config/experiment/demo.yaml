# Both papers and the cascade on stand-in images, with no download.
experiments: [demo/table1, demo/faces, demo/beyond, demo/sweep]
