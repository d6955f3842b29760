from argparse import Namespace

from rootward.api.root_cause_graph import root_cause_graph
from rootward.cli.analyze_arguments import DECIMAL_MARKS
from rootward.cli.progress import progress
from rootward.cli.report_path import check_report_path
from rootward.publish.text.survival import survival_text
from rootward.publish.text.verdict import printable


def run(arguments: Namespace) -> None:
    report = arguments.report
    check_report_path(report, [arguments.file])
    with progress(f"Studying {printable(arguments.file.name)}"):
        graph = root_cause_graph(
            arguments.file,
            arguments.duration,
            arguments.event,
            arguments.at,
            entry=arguments.entry,
            unit=arguments.unit,
            method=arguments.method,
            model=arguments.model,
            categorical=arguments.categorical,
            ignore=arguments.ignore,
            required=arguments.require,
            forbidden=arguments.forbid,
            decimal=DECIMAL_MARKS.get(arguments.decimal),
            encoding=arguments.encoding,
        )
    if report:
        from rootward.publish.pages.survival import survival_page

        report.write_text(survival_page(graph), encoding="utf-8")
    print(graph.to_json().decode() if arguments.json else survival_text(graph))
