# Put the tokens in a file named .env beside this one, as in MYNA_DISCORD_TOKEN=..., then: docker compose up -d
services:
  myna:
    build: .
    env_file: .env
    volumes:
      - data:/data
    # Bounded, so that a bad token does not use up Discord's daily logins.
    restart: on-failure:5
    stop_grace_period: 20s

volumes:
  data:
