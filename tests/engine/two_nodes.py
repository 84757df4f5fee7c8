"""A real Ray cluster of two one-core nodes on loopback, which lasts until its input closes."""

import json
import sys

from ray.cluster_utils import Cluster

from benchmarks.engine.connection import NO_TPUS, on_loopback

if __name__ == "__main__":
    with on_loopback():
        cluster = Cluster()
        quick_to_notice = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 1000}
        head = cluster.add_node(
            resources=dict(NO_TPUS), include_dashboard=False, _system_config=quick_to_notice
        )
        second = cluster.add_node(resources=dict(NO_TPUS))
        raylet = second.all_processes["raylet"][0].process.pid
        print(json.dumps({"address": cluster.address, "raylet": raylet}), flush=True)
        sys.stdin.read()
        cluster.shutdown()
