# Builds, runs and tests Troupe from its sources on Windows, as ./dev does elsewhere.
$ErrorActionPreference = 'Stop'

$Usage = @'
Usage: .\dev.ps1 COMMAND

  run [--release]           Install what is missing, build, and open the window
  demo [--browser]          The same on a sample project with scripted answers; needs no account
  test                      Install the test tools too, and run every check and test
  test lint                 Only formatting, clippy and the TypeScript checks
  test rust [FILTER]        Only the Rust tests
  test browser [FILTER]     Only the Playwright tests
'@

function Announce($Message) {
    Write-Host "`n==> $Message"
}

# PowerShell goes on after a program has failed.
function Step($Program) {
    Announce "$Program $args"
    & $Program @args
    if ($LASTEXITCODE -ne 0) { throw "$Program failed with exit code $LASTEXITCODE." }
}

function Has($Program) {
    [bool](Get-Command $Program -ErrorAction SilentlyContinue)
}

function Install-WithWinget($Id) {
    if (-not (Has winget)) { throw "$Id is missing, and so is winget. Install $Id, and then try again." }
    Step winget install --exact --id $Id @args

    # An installer changes the PATH of new shells only.
    $saved = 'Machine', 'User' | ForEach-Object { [Environment]::GetEnvironmentVariable('Path', $_) }
    $env:Path = ($saved + $env:Path) -join ';'
}

function Install-Prerequisites {
    $locator = "${env:ProgramFiles(x86)}\Microsoft Visual Studio\Installer\vswhere.exe"
    $compiler = (Test-Path $locator) -and
        (& $locator -products * -requires 'Microsoft.VisualStudio.Component.VC.Tools.*' -property installationPath)
    if (-not $compiler) {
        $workload = '--wait --passive --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended'
        Install-WithWinget Microsoft.VisualStudio.2022.BuildTools --override $workload
    }
    if (-not (Has git)) { Install-WithWinget Git.Git }
    if (-not (Has node)) { Install-WithWinget OpenJS.NodeJS.LTS }
    if (-not (Has cargo)) { Install-WithWinget Rustlang.Rustup }

    # The versions that Vite runs on.
    $node = [version](node --print process.versions.node)
    if ($node -lt [version]'22.12' -and -not ($node.Major -eq 20 -and $node.Minor -ge 19)) {
        throw "Node.js $node cannot build the UI (20.19, or 22.12 or later, is needed). Run: winget install OpenJS.NodeJS.LTS"
    }

    $needed = (Select-String '^rust-version = "(.*)"' Cargo.toml).Matches[0].Groups[1].Value
    if ([version]((rustc --version) -split '[ -]')[1] -lt [version]$needed) {
        Step rustup toolchain install $needed --profile minimal
        $env:RUSTUP_TOOLCHAIN = $needed
    }
}

function Install-NpmPackages {
    foreach ($folder in $args) {
        $installed = Get-Item "$folder\node_modules\.package-lock.json" -Force -ErrorAction SilentlyContinue
        if ($installed -and $installed.LastWriteTime -gt (Get-Item "$folder\package-lock.json").LastWriteTime) { continue }
        # Grok's install script would otherwise replace the user's own Grok, and edit its settings.
        $ownGrokHome = $env:GROK_HOME
        $env:GROK_HOME = Join-Path $PSScriptRoot "$folder/node_modules/.grok-home"
        try { Step npm.cmd --prefix $folder ci --include=dev --no-audit --no-fund }
        finally { $env:GROK_HOME = $ownGrokHome }
    }
}

function Start-Built($Path) {
    $target = if ($env:CARGO_TARGET_DIR) { $env:CARGO_TARGET_DIR } else { Join-Path $PSScriptRoot target }
    Step "$target\$Path.exe" @args
}

function Test-Part($Part, $Filter) {
    if ($Part -eq 'lint') {
        Step cargo fmt --all --check
        Step cargo clippy --workspace --all-targets --locked '--' -D warnings
        Step npm.cmd --prefix ui run check
        Step npm.cmd --prefix tests/browser run lint
        return
    }

    Step cargo build --workspace --all-targets --locked
    Announce 'Windows has no network namespaces: this runs with the network in reach.'
    if ($Part -eq 'rust') {
        Step cargo test --workspace --locked --no-fail-fast '--' @Filter
    } else {
        Step npm.cmd --prefix tests/browser test '--' @Filter
    }
}

$words = @($args)
$rest = @($words | Select-Object -Skip 1)
$ownToolchain = $env:RUSTUP_TOOLCHAIN
Push-Location $PSScriptRoot
try {
    switch -Regex ("$words") {
        '^run( --release)?$' {
            Install-Prerequisites
            Step cargo build --workspace --locked --bin troupe --bin troupe-desktop @rest
            Start-Built $(if ($rest) { 'release\troupe-desktop' } else { 'debug\troupe-desktop' })
        }
        '^demo( --browser)?$' {
            Install-Prerequisites
            Install-NpmPackages tests\engines
            Step cargo build --workspace --locked --bin troupe --bin troupe-desktop --bin troupe-stage
            Start-Built debug\troupe-stage demo @rest
        }
        '^test( lint| (rust|browser)( .+)?)?$' {
            Install-Prerequisites
            Step rustup component add rustfmt clippy
            Install-NpmPackages ui tests\engines tests\browser
            $parts = if ($rest) { $rest[0] } else { 'lint', 'rust', 'browser' }
            foreach ($part in $parts) { Test-Part $part @($rest | Select-Object -Skip 1) }
        }
        '^(help|--help|-h)?$' { Write-Host $Usage }
        default {
            Write-Host "Not a command: .\dev.ps1 $words`n`n$Usage"
            exit 2
        }
    }
} finally {
    # A script shares its location and its variables with the shell that called it.
    Pop-Location
    $env:RUSTUP_TOOLCHAIN = $ownToolchain
}
