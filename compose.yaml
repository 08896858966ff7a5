# A server, MongoDB and a cluster of two executors. Only the server has a port, on this machine's loopback.
#   CONVERGE_TOKEN=a-secret-of-16-characters docker compose up --build
x-converge: &converge
  build: .
  init: true
  restart: unless-stopped

services:
  server:
    <<: *converge
    depends_on: [mongodb, scheduler]
    networks: [default, private]
    ports: ["127.0.0.1:8080:8080"]
    environment:
      CONVERGE_TOKEN: ${CONVERGE_TOKEN:?set CONVERGE_TOKEN to a secret of at least 16 characters}
      CONVERGE_MONGODB: mongodb://mongodb/converge
      CONVERGE_CLUSTER: http://scheduler:50050
      CONVERGE_EXCHANGE: file:///shared
    volumes: ["data:/data", "shared:/shared"]

  mongodb:
    image: mongo:8.0
    restart: unless-stopped
    networks: [private]
    volumes: ["mongodb:/data/db"]

  scheduler:
    <<: *converge
    networks: [private]
    command: [cluster, scheduler, --bind, 0.0.0.0, --host, scheduler]

  executor:
    <<: *converge
    depends_on: [scheduler]
    networks: [private]
    deploy:
      replicas: 2
    entrypoint: [sh, -c]
    command:
      - exec converge cluster executor --bind "$$(hostname -i)" --scheduler http://scheduler:50050
    volumes: ["shared:/shared"]

networks:
  private:
    internal: true

volumes:
  data:
  mongodb:
  shared:
