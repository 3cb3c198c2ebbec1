"""The heart of a game server, which has no rules of its own. It writes a log that `parsheet verify` reads.

python examples/server.py models/gamble.yaml 1000 > log.jsonl
parsheet verify models/gamble.yaml log.jsonl --frequencies
"""

import secrets
import sys

import parsheet


def serve(model: str, rounds: int) -> None:
    player = parsheet.load(model).round_player()
    state = None
    for _ in range(rounds):
        played = player.play("base", secrets.randbelow, state)
        while played.decision:
            # A real server stores this line, shows `played.events`, and waits for the player's answer.
            stored = played.to_json()
            played = player.resume(stored, secrets.choice(played.decision.options), secrets.randbelow)
        # It then credits `played.win` bets, and keeps the state for this player's next round.
        state = played.state_after
        print(played.to_json())


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]))
