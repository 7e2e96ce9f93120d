# Build from the top of the repository: docker build --file docker/Dockerfile --tag cookgraph .
FROM mambaorg/micromamba:2 AS build
USER root
WORKDIR /source

# conda-forge has the two things that pip's own index lacks: torch without CUDA, and spaCy's model.
COPY constraints.txt ./
RUN micromamba create --yes --prefix /opt/cookgraph --override-channels --channel conda-forge \
        python=3.11 pip "pytorch-cpu=$(sed -n 's/^torch==\([0-9.]*\).*/\1/p' constraints.txt | head -1)" \
    && micromamba install --yes --prefix /opt/cookgraph --override-channels --channel conda-forge \
        --no-deps spacy-model-en_core_web_sm=3.8

# Oxigraph's server is for compose.yaml, which runs both of its services from this image.
COPY . .
RUN /opt/cookgraph/bin/python -m pip install --no-cache-dir --constraint constraints.txt . oxigraph \
    && /opt/cookgraph/bin/python -m kg.parse.spacy_model

FROM debian:stable-slim
COPY --from=build /opt/cookgraph /opt/cookgraph
RUN useradd --uid 1000 --home-dir /data --no-create-home cook && install --directory --owner cook /data
ENV PATH=/opt/cookgraph/bin:$PATH XDG_DATA_HOME=/data
USER 1000
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["cookgraph"]
CMD ["serve", "--host", "0.0.0.0"]
