FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN image/install.sh app /layer

FROM node:24-bookworm-slim
RUN --mount=source=image/install.sh,target=/mnt/install.sh /mnt/install.sh system /
COPY --from=build /layer /
USER 10001:10001
ENV HOME=/tmp
EXPOSE 3000
ENTRYPOINT ["tini", "--", "renderpool"]
CMD ["--help"]
