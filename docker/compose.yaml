# cookgraph in front of an Oxigraph server: docker compose --file docker/compose.yaml up --build
name: cookgraph

x-common: &common
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  cookgraph:
    <<: *common
    environment:
      COOKGRAPH_STORE: http://oxigraph:7878/query
    ports:
      - 127.0.0.1:${COOKGRAPH_PORT:-8000}:8000
    volumes:
      # Settings, the FoodOn index and models. The graph itself is Oxigraph's.
      - files:/data
      # In the short form, a folder named without "./" would be taken for a volume.
      - type: bind
        source: ${COOKGRAPH_RECIPES:-../kg/data/cookbook}
        target: /recipes
        read_only: true
        bind:
          create_host_path: false
    networks: [default, store]
    depends_on:
      oxigraph:
        condition: service_healthy

  # It has no authentication and runs SERVICE and LOAD, so it has no published port and no way out.
  oxigraph:
    <<: *common
    entrypoint: [oxigraph]
    command: [serve, --location, /data/graph, --bind, "0.0.0.0:7878", --timeout-s, "120"]
    volumes:
      - graph:/data
    networks: [store]
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 7878), 2).close()"]
      interval: 5s
      retries: 12

networks:
  store:
    internal: true

volumes:
  files:
  graph:
