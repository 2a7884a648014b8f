name: Downloads

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: linux, builder: ubuntu-24.04 }
          - { system: windows, builder: ubuntu-24.04 }
          - { system: macos, builder: macos-15 }
    runs-on: ${{ matrix.builder }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: grep --line-regexp --fixed-strings "version = \"${GITHUB_REF_NAME#v}\"" pyproject.toml
      - name: Install NSIS
        if: matrix.system == 'windows'
        run: sudo apt-get update && sudo apt-get install --yes nsis
      - run: python scripts/bundle.py ${{ matrix.system }} --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist/Jigsight-*
          compression-level: 0
          if-no-files-found: error

  try-linux:
    needs: build
    runs-on: ubuntu-22.04
    timeout-minutes: 20
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: linux
      - run: sudo apt-get update && sudo apt-get install --yes libegl1 libgl1 xvfb
      - run: |
          sha256sum --check ./*.sha256
          mkdir "My puzzlés"
          tar --extract --file ./*.tar.gz --directory "My puzzlés"
          cd "My puzzlés/Jigsight"
          xvfb-run python/bin/python -I source/packaging/smoke.py ./jigsight

  try-windows:
    needs: build
    runs-on: windows-2025
    timeout-minutes: 30
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: windows
      - run: sha256sum --check ./*.sha256
        shell: bash
      - run: |
          $folder = "$env:LOCALAPPDATA\Programs\Jigsight"
          Start-Process (Get-Item *-setup.exe).FullName /S -Wait
          & "$folder\python\python.exe" -I "$folder\source\packaging\smoke.py" "$folder\bin\jigsight.cmd"
          if ($LASTEXITCODE) { exit $LASTEXITCODE }
          Start-Process "$folder\Uninstall.exe" /S -Wait
          if (Test-Path "$folder\python") { throw "The uninstaller left $folder\python." }

  try-macos:
    needs: build
    runs-on: macos-15
    timeout-minutes: 20
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: macos
      - run: |
          shasum --algorithm 256 --check ./*.sha256
          hdiutil attach ./*.dmg -mountpoint image
          ditto image/Jigsight.app Jigsight.app
          codesign --verify Jigsight.app
          cd Jigsight.app/Contents
          MacOS/python -I -B Resources/source/packaging/smoke.py Resources/jigsight

  release:
    if: github.ref_type == 'tag'
    needs: [try-linux, try-windows, try-macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        run: gh release create "$GITHUB_REF_NAME" Jigsight-* --draft --verify-tag --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
