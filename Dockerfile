# Any image with Python 3.11 or later, pip and venv.
ARG BASE=python:3.13-slim

FROM ${BASE} AS build
RUN python3 -m venv /opt/uv && /opt/uv/bin/pip install --no-cache-dir uv==0.14.0
ENV UV_PROJECT_ENVIRONMENT=/opt/hazprobe UV_PYTHON_DOWNLOADS=never UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /source
# The dependencies come first, so that a change to the code does not fetch them again.
COPY pyproject.toml uv.lock ./
RUN /opt/uv/bin/uv sync --frozen --no-dev --no-install-project
COPY . .
RUN /opt/uv/bin/uv sync --frozen --no-dev --no-editable

FROM ${BASE}
# A new volume takes its owner from this folder.
RUN useradd --create-home --uid 10001 hazprobe && install -d -m 700 -o hazprobe /files
COPY --from=build /opt/hazprobe /opt/hazprobe
# On this address the API starts only with HAZPROBE_API_KEYS.
ENV PATH=/opt/hazprobe/bin:$PATH HAZPROBE_HOST=0.0.0.0
USER 10001
WORKDIR /home/hazprobe
EXPOSE 8000
ENTRYPOINT ["hazprobe"]
CMD ["api"]
