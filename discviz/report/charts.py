"""The charts that can be asked for by name."""

from discviz.analysis.breakdowns import confusion
from discviz.analysis.case import Cases
from discviz.analysis.curves import sliders
from discviz.analysis.judgement import Judgement
from discviz.analysis.score_map import score_map
from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress
from discviz.layout.figures import Figure
from discviz.layout.picture import Paper
from discviz.report.chart import Chart
from discviz.report.grid import grid_figure


def named_chart(name: str, run: Judgement, paper: Paper, progress: Progress) -> Figure:
    """`confusion`, the `heatmap` of the run's first dialogue, or a slider's curves."""
    if name == "confusion":
        return grid_figure(confusion(run), paper)
    if name == "heatmap":
        case = run.cases[0]
        if not case.table:
            raise DiscvizError(f"{case.dialogue.id}: {run.judged} does not have it")
        return grid_figure(score_map(case.dialogue, case.table, [*Cases.of([case]).marks()]), paper)
    if name not in (known := sliders(run.settings)):
        raise DiscvizError(f"no chart {name}; choose among confusion, heatmap, {', '.join(known)}")
    return Chart.of(run, name, 21, progress).printed(paper)
