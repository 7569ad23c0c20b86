"""The structural topic model (Roberts, Stewart and Airoldi, 2016)."""

from topoi.models.stm.estimator import STM

__all__ = ["STM"]
