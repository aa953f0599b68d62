#!/bin/sh
# Answers as a Docker engine with one running container would. It runs nothing.
case "$*" in
  info) ;;
  "ps -aq "*) echo 5d1c07be93fa ;;
  "container inspect 5d1c07be93fa" | "container inspect kilntainer-quiet-otter") cat containers.json ;;
  "restart "*5d1c07be93fa* | "rm "*5d1c07be93fa*) ;;
  exec*5d1c07be93fa*kilntainers-ready*) echo kilntainers-ready ;;
  exec*5d1c07be93fa*) echo Linux ;;
  *) echo "The stand-in has no answer for: $*" >&2; exit 1 ;;
esac
