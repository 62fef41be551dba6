"""What gitkb does at each kind of event, for every agent. A behaviour yields the paragraphs to say."""
