from workbench.cli.options import JsonOption
from workbench.cli.output import print_json, print_table


def command(as_json: JsonOption = False) -> None:
    """List the bundled spaces and the chips."""
    from workbench import bundled, chips
    from workbench.space.file import read_space_file
    from workbench.space.space import space_files

    files = {path.stem: read_space_file(path) for path in space_files(bundled.folder("search_spaces"))}
    if as_json:
        print_json({"spaces": list(files), "chips": list(chips.names())})
        return
    print_table(
        ["Space", "Chip", "Knobs", "Workloads", "About"],
        [[name, file.chip, len(file.knobs), len(file.workloads), file.description] for name, file in files.items()],
    )
    print(f"\nChips: {', '.join(chips.names())}")
