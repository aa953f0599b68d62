name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

concurrency:
  group: release

jobs:
  ci:
    permissions:
      contents: read
    uses: ./.github/workflows/ci.yml

  self-test:
    permissions:
      contents: read
    uses: ./.github/workflows/self-test.yml

  publish:
    name: Publish the image and move the major tag
    needs: [ci, self-test]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write # moves the tag
      packages: write # pushes the image
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - name: Check that the tag is the package's version
        run: grep -Fx "__version__ = \"${GITHUB_REF_NAME#v}\"" runner/mcp_app_debug/version.py
      - name: Build and push the image
        env:
          TOKEN: ${{ github.token }}
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/mcp-app-debug"
          version="${GITHUB_REF_NAME#v}"
          docker build --tag "$image:$version" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --label "org.opencontainers.image.version=$version" .
          docker run --rm --network none "$image:$version" demo
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          for tag in "$version" "${version%%.*}" latest; do
            docker tag "$image:$version" "$image:$tag"
            docker push "$image:$tag"
          done
      - name: Move the major tag, such as v1
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          major="${GITHUB_REF_NAME%%.*}"
          commit=$(git rev-parse HEAD)
          git="repos/$GITHUB_REPOSITORY/git"
          if gh api --silent "$git/ref/tags/$major"; then
            gh api --silent --method PATCH "$git/refs/tags/$major" -f sha="$commit" -F force=true
          else
            gh api --silent "$git/refs" -f ref="refs/tags/$major" -f sha="$commit"
          fi
