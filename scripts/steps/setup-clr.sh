#!/usr/bin/env bash
# The .NET SDKs, PowerShell, Mono and KeePass that the .NET probe is tested on.
source "$(dirname "$0")/common.sh"

apt_install keepass2 libmono-system-core4.0-cil libmono-system-numerics4.0-cil xvfb &
debian=$!
conda_install dotnet8 dotnet-sdk=8.0.408
conda_install dotnet10 dotnet-sdk=10.0.401
conda_install powershell powershell=7.6.6
conda_install aspnet8 dotnet-aspnetcore=8.0.15
conda_install aspnet10 dotnet-aspnetcore=10.0.0
wait $debian
