bridge.connect();
