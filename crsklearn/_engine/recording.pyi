from crsklearn._engine.beam import BeamSearch
from crsklearn._engine.decisions import Decisions
from crsklearn._engine.episodes import Actor

class Log:
    def decisions(self) -> Decisions: ...

class Recorder(Actor):
    log: Log

class BeamRecorder(BeamSearch):
    log: Log
