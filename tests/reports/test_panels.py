from laughline.analysis.findings import Findings, Request
from laughline.analysis.simulation import demonstration
from laughline.reports.html.guided import guided_parts
from laughline.reports.html.pages import with_code
from tests.support.homes import NOW


def test_a_flag_on_a_chart_of_checks_names_its_dose():
    homes = (Findings(each, Request(now=NOW)) for each in demonstration(NOW).values())
    flags = [
        each.badge for found in homes for part in guided_parts(found) for each in part.panels if each.badge
    ]
    assert flags
    assert all(flag.endswith((", before a dose", ", after a dose")) for flag in flags)


def test_a_command_is_set_in_code_type_and_the_rest_stays_text():
    assert with_code("<b> run `a <i>`") == "&lt;b&gt; run <code>a &lt;i&gt;</code>"
