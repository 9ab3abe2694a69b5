# One rule per readable folder. Its stamp names the key of its content, so a folder that another
# config filled never looks up to date. These rules are light and run where Snakemake does.
for name, folder_job in PLAN.folders.items() if PLAN else []:

    rule:
        name:
            name
        input:
            list(folder_job.inputs.values()),
        output:
            folder_job.output,
            [
                report(path, category=Path(path).parent.name)
                for path in PLAN.main_files(folder_job)
            ],
            PLAN.other_files(folder_job),
        log:
            f"results/store/logs/report/{folder_job.key}.log",
        localrule: True
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=2000,
            runtime=10,
        params:
            run_job=RUN_JOB,
            key=folder_job.key,
        message:
            f"report {folder_job.settings['folder']}"
        shell:
            "{params.run_job} {params.key} {threads} 2>&1 | tee {log}"
