# What a job of report.smk reads and writes.

FOLDER = "results/{name}/{experiment}"


def shown(*files):
    """Outputs in an experiment's folder that also appear in `--report`."""
    category = "{name}: {experiment}"
    return [report(f"{FOLDER}/{file}", category=category) for file in files]


def figures(*names):
    """Each figure as a picture, a PDF, and a LaTeX float with its caption."""
    return shown(*expand("{figure}.{form}", figure=names, form=["png", "pdf", "tex"]))


def marker(path, key):
    """A file that changes when `key` does, so that what was made under another key looks old."""
    file = store.STORE / "markers" / f"{path}.key"
    if not (file.exists() and file.read_text(errors="replace") == key):
        write_text(file, key)
    return str(file)


def folder_marker(wildcards):
    return marker(
        f"{wildcards.name}/{wildcards.experiment}/settings", plan(wildcards).key
    )


def folder_record(wildcards):
    return plan(wildcards).record | {"files": names_of(plan(wildcards).rules)}


def of_runs(*roles):
    """The input function for some kinds of file of all runs of an experiment."""

    def files(wildcards):
        runs = plan(wildcards).record["runs"]
        return sorted(
            {
                run["files"][role]
                for run in runs
                for role in roles
                if role in run["files"]
            }
        )

    return files


def settings_for(rule_name):
    """The input function for an experiment's settings, which refuses a figure that it lacks."""

    def file(wildcards):
        if rule_name not in plan(wildcards).rules:
            made = ", ".join(names_of(plan(wildcards).rules))
            raise InputError(
                f"with these settings, {wildcards.experiment} makes only {made}"
            )
        return f"{FOLDER}/{store.RECORD}".format(**wildcards)

    return file


def names_of(rule_names):
    return [
        Path(file).name for name in rule_names for file in getattr(rules, name).output
    ]


def every_table_and_figure(wildcards):
    from patchsr.experiment.plan import RULES

    return names_of(RULES)


def folder_files(name, experiments):
    return [
        f"results/{name}/{experiment}/{file}"
        for experiment in experiments
        for file in (store.RECORD, *names_of(request().plan(name, experiment).rules))
    ]


def page_inputs(wildcards):
    experiments = request().on_page(wildcards.name, wildcards.page)
    key = request().page_key(wildcards.name, wildcards.page)
    return [
        marker(f"{wildcards.name}/{wildcards.page}index", key),
        *folder_files(wildcards.name, experiments),
    ]
