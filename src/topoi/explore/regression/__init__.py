"""The one regression of topics' shares on metadata, behind effects, differences and trends."""
