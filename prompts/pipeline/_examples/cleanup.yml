usual: {}
