"""One module for each guided task. `data.sounds.TASKS` names them, and each calls its class `Task`."""

from importlib import import_module

from laughline.device.checks.task import Context, GuidedTask


def begin_task(name: str, context: Context) -> GuidedTask:
    task: GuidedTask = import_module(f"{__name__}.{name}").Task(context)
    return task
