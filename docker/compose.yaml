# From the repository's root: BLOWSH_API_KEY=... docker compose -f docker/compose.yaml up -d
services:
  blowsh:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    command: ["serve", "--host", "0.0.0.0"]
    environment:
      BLOWSH_API_KEY: ${BLOWSH_API_KEY:?choose a key}
      BLOWSH_SERVER_NAMES: ${BLOWSH_SERVER_NAMES:-blowsh}
    # There is no TLS here. To serve other machines, put a proxy that has it in front.
    ports: ["127.0.0.1:3002:3002"]
    volumes: ["blowsh:/data"]
    restart: unless-stopped
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    cap_add: [SYS_CHROOT]
    security_opt: ["no-new-privileges"]
    mem_limit: 3g
    pids_limit: 2048
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from http.client import HTTPConnection as C; c = C("127.0.0.1", 3002); c.request("GET", "/health"); assert c.getresponse().status == 200
      interval: 30s

volumes:
  blowsh:
