# A library on one host, with SQLite and TLS:
#   LAYOUTS=/proj/chips docker compose up --detach --wait
#   docker exec diecast diecast link
# To serve other machines, also set PUBLISH=8642 and DIECAST_PUBLIC_URL=https://chips.example.com:8642/.
# Further settings go into diecast.env, beside this file, as lines such as DIECAST_IDLE_MINUTES=60.
name: diecast

services:
  diecast:
    image: diecast
    container_name: diecast
    build:
      context: ..
      dockerfile: docker/Dockerfile
    env_file:
      - path: diecast.env
        required: false
    environment:
      DIECAST_PLACES: /layouts
      DIECAST_PUBLIC_URL: ${DIECAST_PUBLIC_URL:-https://localhost:8642/}
      DIECAST_NO_LINK: "true"
    ports:
      - ${PUBLISH:-127.0.0.1:8642}:8642
    volumes:
      - type: bind
        source: ${LAYOUTS:?name the folder of layouts}
        target: /layouts
        read_only: true
      - data:/data
    # A group that may read the layouts.
    group_add: ["${LAYOUTS_GROUP:-10001}"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    healthcheck:
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/8642"]
      interval: 10s
    restart: unless-stopped
    stop_grace_period: 30s

volumes:
  data:
