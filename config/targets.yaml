# Each target's folders under results/<name>/, and the experiments that fill them.
table1:
  table1:
    title: Dual-dictionary learning
    report: table1
    parts: [{experiment: table1}]

faces:
  faces:
    title: Resolution enhancement by AdaBoost
    report: faces
    parts: [{experiment: faces}]

beyond:
  beyond:
    title: Beyond the papers
    report: beyond
    parts:
      - {experiment: beyond}
      - {experiment: standard, set: degradation.scale=2}
      - {experiment: standard, set: degradation.scale=3 zeyde.patch_size=13 dual.patch_size=13}
      - {experiment: standard, set: degradation.scale=4 zeyde.patch_size=16 dual.patch_size=16}
  beyond/noise:
    title: Noise that training did not see
    parts:
      - experiment: beyond
        set: methods=[bicubic,dual,cascade-fast,cascade] test_degradation.noise=0,1,2,5
  beyond/blur:
    title: A blur that training did not see
    parts:
      - experiment: beyond
        set: methods=[bicubic,dual,cascade-fast,cascade] test_degradation.sigma=0.6,0.8,1.0,1.2,1.6

models:
  models:
    title: The shipped models
    parts:
      - {experiment: shipped, set: degradation.scale=2 cascade-fast.stages=3}
      - {experiment: shipped, set: "degradation.scale=3,4 cascade-fast.stages=2"}

demo:
  demo/table1:
    title: Dual-dictionary learning
    report: table1
    parts: [{experiment: table1, set: train=demo-train test=demo-test}]
  demo/faces:
    title: Resolution enhancement by AdaBoost
    report: faces
    parts:
      - experiment: faces
        set: >-
          dataset=demo adaboost.orientations=4 adaboost.rounds=1000
          adaboost-literal.orientations=4 adaboost-literal.rounds=1000
  demo/beyond:
    title: Beyond the papers
    report: beyond
    parts:
      - experiment: table1
        set: >-
          train=demo-train test=demo-test methods=[bicubic,dual,cascade-fast,cascade]
          cascade.stages=2 cascade.samples=1000000 cascade.branches=[16,16]
          cascade-fast.samples=1000000 cascade-fast.branches=[16,16]
  demo/sweep:
    title: A sweep over sparsity
    parts: [{experiment: table1, set: "train=demo-train test=demo-test methods=dual dual.sparsity=1,3"}]
