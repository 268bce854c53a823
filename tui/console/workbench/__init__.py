"""The screens on which a table is changed, and the parts that they are put together from.

`Bench` is what a person can do by hand: select cells, draft a patch, evaluate it and undo it. A
trial's `SeatScreen` adds a clock and handing in. The operator's `Workbench` adds editors and the
audit. Each leaves the real work to a part with one job:

    Draft          the patch that is being typed, and its preview
    JobQueue       the jobs that go to the worker's thread
    GoalView       all that differs between a likeness session and a revenue session
    EditorRunner   stepping and watching an editor, and switching to another
    AuditSteps     choosing a table, locking it, auditing it and showing the result
"""
