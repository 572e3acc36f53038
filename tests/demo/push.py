from tests.lab.agent import Agent
from tests.lab.ntfy import Ntfy
from tests.lab.relay import Relay


def show(stage):
    stage.say("A server pushes, encrypted, through ntfy on this machine")
    relay = Relay(stage.lab, Ntfy(stage.lab).url)
    Agent(stage.lab)
    stage.command("k230-push-agent", "enable", relay.url, input=relay.token)
    stage.command("k230-push-relay", "publish", "Build passed", "--data", str(relay.data))
    stage.await_card("Build passed")
