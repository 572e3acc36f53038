import subprocess

from tools.lab.agent import Agent
from tools.lab.relay import Relay


def show(stage):
    stage.say("A server on this machine pushes to the device")
    relay = Relay(stage.lab)
    Agent(stage.lab)
    stage.command("k230-push-agent", "enable", relay.url, input=relay.token)
    stage.command("k230-push-relay", "publish", "Build passed", "--data", str(relay.data))
    stage.await_card("Build passed")

    stage.say("It asks a question, and the press of a button goes back to it")
    question = "ask", "Deploy?", "--choice", "Yes", "--choice", "No"
    print("$ k230-push-relay", *question, flush=True)
    asking = relay.spawn(*question, stdout=subprocess.PIPE, text=True)
    stage.broker.request("invoke", id=stage.broker.await_event("Deploy?")["id"], index=0)
    print(asking.communicate(timeout=60)[0], end="", flush=True)
