# The readable folders. These rules are light, and run where Snakemake does.


rule settings:
    """Record what a folder is made from, and clear it of what other settings left there."""
    input:
        marker=folder_marker,
        arrays=of_runs("training", "model", "images", "low"),
    output:
        update(f"{FOLDER}/{store.RECORD}"),
    log:
        "results/store/logs/report/{name}/{experiment}/settings.log",
    localrule: True
    params:
        record=folder_record,
        generated=every_table_and_figure,
    message:
        "settings of {wildcards.experiment}"
    script:
        "../scripts/settings.py"


rule tables:
    """psnr.csv, the experiment's own table, the wide table, and the verdicts."""
    input:
        settings=settings_for("tables"),
        scores=of_runs("scores"),
        arrays=of_runs("model"),
    output:
        shown("psnr.csv", "table.md", "table.tex", "wide.md", "wide.tex"),
        f"{FOLDER}/summary.json",
    log:
        "results/store/logs/report/{name}/{experiment}/tables.log",
    localrule: True
    params:
        root=str(ROOT),
    message:
        "tables of {wildcards.experiment}"
    script:
        "../scripts/tables.py"


rule comparison_figure:
    """Each whole image with a box, then that crop from every row."""
    input:
        settings=settings_for("comparison_figure"),
        scores=of_runs("scores"),
        arrays=of_runs("images", "estimates"),
    output:
        figures("comparison"),
    log:
        "results/store/logs/report/{name}/{experiment}/comparison_figure.log",
    localrule: True
    message:
        "comparison of {wildcards.experiment}"
    script:
        "../scripts/comparison_figure.py"


rule sweep_plot:
    """PSNR against the swept keys."""
    input:
        settings=settings_for("sweep_plot"),
        scores=of_runs("scores"),
    output:
        figures("sweep"),
    log:
        "results/store/logs/report/{name}/{experiment}/sweep_plot.log",
    localrule: True
    message:
        "sweep plot of {wildcards.experiment}"
    script:
        "../scripts/sweep_plot.py"


rule time_plot:
    """PSNR against inference time."""
    input:
        settings=settings_for("time_plot"),
        scores=of_runs("scores"),
    output:
        figures("psnr_time"),
        shown("timing.csv"),
    log:
        "results/store/logs/report/{name}/{experiment}/time_plot.log",
    localrule: True
    message:
        "time plot of {wildcards.experiment}"
    script:
        "../scripts/time_plot.py"


rule paper_fig2:
    """Fig. 2 of the AdaBoost paper, and the face of its Fig. 3 from every row."""
    input:
        settings=settings_for("paper_fig2"),
        scores=of_runs("scores"),
        arrays=of_runs("images", "low", "estimates"),
    output:
        figures("fig2", "rows"),
    log:
        "results/store/logs/report/{name}/{experiment}/paper_fig2.log",
    localrule: True
    message:
        "fig2 of {wildcards.experiment}"
    script:
        "../scripts/paper_fig2.py"


rule paper_fig3:
    """Fig. 3 of either paper, and the pair of images for the page's slider."""
    input:
        settings=settings_for("paper_fig3"),
        scores=of_runs("scores"),
        arrays=of_runs("training", "images", "low", "estimates"),
    output:
        figures("fig3"),
        shown("before.png", "after.png"),
    log:
        "results/store/logs/report/{name}/{experiment}/paper_fig3.log",
    localrule: True
    message:
        "fig3 of {wildcards.experiment}"
    script:
        "../scripts/paper_fig3.py"


rule paper_fig4:
    """Fig. 4 of the dual-dictionary paper."""
    input:
        settings=settings_for("paper_fig4"),
        scores=of_runs("scores"),
        arrays=of_runs("images", "estimates"),
    output:
        figures("fig4"),
    log:
        "results/store/logs/report/{name}/{experiment}/paper_fig4.log",
    localrule: True
    message:
        "fig4 of {wildcards.experiment}"
    script:
        "../scripts/paper_fig4.py"


rule dual_inside:
    """The atoms of `dual`, and the detail that each stage adds."""
    input:
        settings=settings_for("dual_inside"),
        scores=of_runs("scores"),
        arrays=of_runs("model", "low"),
    output:
        figures("atoms", "layers"),
    log:
        "results/store/logs/report/{name}/{experiment}/dual_inside.log",
    localrule: True
    message:
        "dual inside of {wildcards.experiment}"
    script:
        "../scripts/dual_inside.py"


rule face_curves:
    """Fig. 1 of the AdaBoost paper, and the curves of all orientations."""
    input:
        settings=settings_for("face_curves"),
        scores=of_runs("scores"),
        arrays=of_runs("model"),
    output:
        figures("fig1", "fig1_all"),
        shown("error_curve.csv", "error_curve_coarse.csv"),
    log:
        "results/store/logs/report/{name}/{experiment}/face_curves.log",
    localrule: True
    message:
        "face curves of {wildcards.experiment}"
    script:
        "../scripts/face_curves.py"


rule export_images:
    """Every row's images, the low-resolution inputs and the originals, as PNG files."""
    input:
        settings=f"{FOLDER}/{store.RECORD}",
        arrays=of_runs("scores", "images", "low", "estimates"),
    output:
        directory(f"{FOLDER}/images"),
    log:
        "results/store/logs/report/{name}/{experiment}/export_images.log",
    localrule: True
    threads: MOST_THREADS_ON_A_CLUSTER
    message:
        "export images of {wildcards.experiment}"
    script:
        "../scripts/export_images.py"


rule export_models:
    """Every row's model, as a file that `patchsr.load` opens."""
    input:
        settings=f"{FOLDER}/{store.RECORD}",
        arrays=of_runs("scores", "model"),
    output:
        directory(f"{FOLDER}/models"),
    log:
        "results/store/logs/report/{name}/{experiment}/export_models.log",
    localrule: True
    message:
        "export models of {wildcards.experiment}"
    script:
        "../scripts/export_models.py"


rule page:
    """One page for the experiments under a name that are up to date."""
    input:
        page_inputs,
    output:
        report("results/{name}/{page}index.html", category="{name}"),
        report("results/{name}/{page}claims.md", category="{name}"),
        report("results/{name}/{page}claims.csv", category="{name}"),
        "results/{name}/{page}psnr.csv",
    log:
        "results/store/logs/report/{name}/{page}page.log",
    localrule: True
    params:
        root=str(ROOT),
    message:
        "page of {wildcards.name}"
    script:
        "../scripts/page.py"
