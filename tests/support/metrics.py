"""Reading /metrics with Prometheus' own parser."""

from prometheus_client.parser import text_string_to_metric_families


def request_counts(exposition):
    """How many requests there have been of each method, route and status."""
    return {
        (sample.labels["method"], sample.labels["route"], sample.labels["status"]): sample.value
        for family in text_string_to_metric_families(exposition)
        for sample in family.samples
        if sample.name == "hedgemeter_request_duration_seconds_count"
    }
