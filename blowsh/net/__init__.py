"""Every way out to the network, behind one address guard."""
