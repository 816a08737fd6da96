"""The planner: pure functions from a snapshot of the cluster to decisions.

Each layer imports only those below it:

    checks, caps, eligibility      questions that are asked between passes
    planner, admission             one pass; whether a new job is accepted
    policies/                      the order of the queue, backfilling and preemption
    reservations/                  jobs with a guaranteed start, and maintenance
    plan_builder                   the plan under construction
    selection/                     filters, costs, the search for hosts, and why it failed
    capacity/                      what is free on hosts and in quotas, over time
    decisions, snapshot, config    the output and input types
"""
