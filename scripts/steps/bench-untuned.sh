#!/usr/bin/env bash
# Installs the apps of the scorecard's first tries, and those that keep no model in the page.
source "$(dirname "$0")/common.sh"

npm_install untuned-npm verdaccio@6.10.4 redoc@2.5.1 rapidoc@9.3.8 json-server@0.17.4 tabulator-tables@6.7.1 \
  quill@2.0.3 fullcalendar@6.1.19
for app in bokeh==3.9.2 dash==4.5.2 datasette==0.65.7 django==5.2.20 fava==1.30.16 luigi==3.8.1 mitmproxy==11.0.2 \
  nicegui==4.2.0 sqlite-web==0.8.2 streamlit==1.69.0; do
  pip_install "untuned-${app%==*}" "$app"
done
